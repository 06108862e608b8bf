<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default shared-memory segment is smaller than one RGB-D frame. The segment is the
     sender's, so an untouched best-effort driver loses nearly every frame in it. These nodes
     therefore send through a larger segment, and receive over UDP with a large buffer. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>camera_sized_shm</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>camera_sized_udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>8388608</receiveBufferSize>
      <!-- As many nodes as ROS itself looks for when discovery is held to localhost. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="ref_memory_ros" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>camera_sized_shm</transport_id>
        <transport_id>camera_sized_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <data_reader profile_name="over_udp" is_default_profile="true">
    <unicastLocatorList>
      <locator><udpv4/></locator>
    </unicastLocatorList>
  </data_reader>
  <!-- ROS asks for a port of its own for this topic, which a list of locators would forbid. -->
  <data_reader profile_name="ros_discovery_info"/>
</profiles>
