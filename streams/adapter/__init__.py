"""Every use of a private name of Faust or aiokafka, whose versions are pinned for that reason."""
