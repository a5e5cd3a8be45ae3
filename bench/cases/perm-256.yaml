name: the same on 256 hosts
extends: perm-512.yaml
topology: {servers: 256}
