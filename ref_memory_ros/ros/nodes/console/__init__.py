"""The console node, which connects the web page to the other nodes."""
