description: A shared-buffer switch whose memory grows with its ports
name: generic
buffer: auto      # 40 us a port: Tomahawk 3 has 64 MB for 32 x 400G
latency: 500ns    # an estimate
mtu: 9216         # as in Cisco's RoCE configuration for NX-OS
queue_alpha: 1    # an estimate: a lone lossy queue may take half of the shared buffer
trim: false
ports: none
port_rate: none
breakout: 1
flowlet_gap: 32us # an estimate: longer than paths usually differ by
