name: ECMP against adaptive routing
description: |
  A permutation on a 1:1 fabric, where hashing puts several flows on one link
  Try --set routing=adaptive, which takes the shortest queue for each packet;
  routing=flowlet, which can move a flow only in a lull; and routing=spray.
topology: {kind: leaf-spine, servers: 128, leaf_downlinks: 16}
routing: ecmp
flows:
  - {name: shuffle, pattern: permutation, size: 32MB}
