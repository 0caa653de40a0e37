"""A server that speaks the REST protocol of UDPipe. It needs the extra `server`."""
