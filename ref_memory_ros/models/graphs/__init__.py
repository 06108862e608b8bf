"""Each default network, drawn for OpenVINO straight from its weights, with no need of torch.

test/models/test_runtime.py holds each to the answers of the model's own library.
"""
