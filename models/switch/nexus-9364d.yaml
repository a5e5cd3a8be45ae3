description: Cisco Nexus 9364D-GX2A, 64 x 400G
ports: 64 # Cisco's product pages
port_rate: 400Gbps # likewise
breakout: 4 # an estimate: down to 100G links
buffer: 120MB # an estimate, from Cisco's figure for the Nexus 9300-GX2
latency: 1us # an estimate
