"""Who plays what: the kinds of clip that the network is trained on."""
