version: 1
name: litenetlib
about: "LiteNetLib's messages, of version 1 or 2: unmerged, ordered and joined."
variables:
  library_version: [1, 2] # version 2 put in kind 2, and moved the later ones up
recognize: [[request, accept], [ping, pong], [received, channeled], [received, merged], [ping, merged]]
types:
  # As NetDataWriter.Put writes a string.
  litenetlib_string:
    - {name: size, type: uint, bits: 16}
    - {name: text, type: string, size: size - 1, if: size}
  litenetlib_header:
    - {name: number, type: uint, bits: 5}
    - {name: connection_number, type: uint, bits: 2}
    - {name: fragmented, type: bool, expect: "!fragmented || number == 1"}
    - name: kind
      type: computed
      value: number + (library_version == 1 && number >= 2)
      enum: [unreliable, channeled, reliable_merged, ack, ping, pong, connect_request, connect_accept, disconnect, unconnected,
             mtu_check, mtu_ok, broadcast, merged, shutdown_ok, peer_not_found, invalid_protocol, nat, empty]
  litenetlib_body:
    switch: header.kind
    cases:
      unreliable:
        - {name: message, type: bytes, size: end, open: true}
      channeled, reliable_merged:
        - {name: sequence, type: uint, bits: 16, expect: sequence < 32768}
        - {name: method, type: uint, bits: 2, enum: [reliable_unordered, sequenced, reliable_ordered, reliable_sequenced]}
        - {name: channel, type: uint, bits: 6}
        - name: fragment
          if: header.fragmented
          fields: [{name: message_id, type: uint, bits: 16}, {name: part, type: uint, bits: 16}, {name: parts, type: uint, bits: 16}]
        - name: channeled
          type: bytes
          size: end
          if: header.kind == "channeled"
          open: &delivery
            once: {if: method == 0, channel: channel, number: sequence, bits: 15}
            ordered: {if: method == 2, channel: channel, number: sequence, bits: 15}
            sequenced: {if: method & 1, channel: [channel, method], number: sequence, bits: 15}
            join: {message: [channel, method, message_id], index: part, count: parts}
        - name: batch
          type: bytes
          size: end
          if: header.kind == "reliable_merged"
          open:
            <<: *delivery
            as:
              - name: messages
                until: left == 0
                fields: [{name: size, type: uint, bits: 16}, {name: message, type: bytes, size: size, open: true}]
      ack:
        - {name: window_start, type: uint, bits: 16}
        - {name: acked_channel, type: uint, bits: 8}
        - {name: received, type: bytes, size: 9, if: left} # a bit for each sequence, but for reliable_sequenced
      ping:
        - {name: ping, type: uint, bits: 16}
      pong:
        - {name: pong, type: uint, bits: 16}
        - {name: clock, type: int, bits: 64}
      connect_request:
        - {name: request, type: int, bits: 32, expect: "!from_server && request >= 10 && request <= 20"} # the protocol's number
        - {name: connect_time, type: int, bits: 64, role: connection}
        - {name: request_data, type: bytes, size: end}
      connect_accept:
        - {name: accept, type: int, bits: 64, expect: from_server} # the request's time
        - {name: accept_data, type: bytes, size: end}
      disconnect:
        - {name: disconnect_time, type: int, bits: 64}
        - {name: disconnect_data, type: bytes, size: end}
      shutdown_ok, invalid_protocol, empty: []
      mtu_check, mtu_ok:
        - {name: mtu, type: int, bits: 32, expect: mtu == left + 5}
        - {name: filling, type: bytes, size: end}
      peer_not_found:
        - {name: answer, type: uint, bits: 8, if: left}
      unconnected, broadcast, nat:
        - {name: data, type: bytes, size: end}
fields:
  - {name: header, type: litenetlib_header}
  - {name: body, type: litenetlib_body, if: header.kind != "merged"}
  - name: merged
    if: header.kind == "merged"
    until: left == 0
    fields:
      - {name: packet_size, type: uint, bits: 16}
      - name: packet
        size: packet_size
        fields: [{name: header, type: litenetlib_header}, {name: body, type: litenetlib_body}]
