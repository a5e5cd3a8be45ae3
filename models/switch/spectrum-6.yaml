description: NVIDIA Spectrum-6, 128 x 800G
ports: 128 # an estimate: as NVIDIA advertises it, not checked against a data sheet
port_rate: 800Gbps # likewise
breakout: 4 # an estimate: down to 200G links
buffer: 160MB # an estimate: that of Spectrum-4
latency: 600ns # an estimate
