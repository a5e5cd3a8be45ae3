description: NVIDIA Spectrum-4, 64 x 800G
ports: 64 # NVIDIA's SN5000 hardware manual
port_rate: 800Gbps # likewise
breakout: 4 # an estimate: down to 200G links
buffer: 160MB # an estimate: SONiC's largest pool on an SN5600 is 158,229,504 B
latency: 600ns # an estimate
