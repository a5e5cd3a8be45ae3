description: Cisco Silicon One G200, 64 x 800G
ports: 64 # Cisco's product pages
port_rate: 800Gbps # likewise
breakout: 8 # an estimate: down to 100G links
buffer: 256MB # an estimate, from Cisco's product literature
latency: 600ns # an estimate
