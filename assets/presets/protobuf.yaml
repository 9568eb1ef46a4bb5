version: 1
name: protobuf
about: Protocol Buffers by their field numbers. --schema game.proto gives them names.
recognize: message
fields:
  - {name: message, type: protobuf}
