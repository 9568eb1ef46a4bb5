version: 1
name: kcp2k
about: "The messages of kcp2k, Mirror's usual transport: ordered and joined."
variables:
  # Older versions lack the kind of an unreliable message, and the oldest the cookie too.
  kcp2k_form: [current, no_kind, no_cookie]
recognize: [segment_data]
fields:
  - {name: channel, type: uint, bits: 8, enum: {1: reliable, 2: unreliable}}
  - {name: cookie, type: uint, bits: 32, role: connection, if: kcp2k_form != "no_cookie"}
  - name: body
    switch: channel
    cases:
      unreliable:
        - {name: kind, type: uint, bits: 8, enum: {4: data, 5: disconnect}, if: kcp2k_form == "current", expect: kind == 4 || kind == 5}
        - {name: message, type: bytes, size: end, if: kind != "disconnect", open: true}
      reliable:
        - name: segments
          until: left == 0
          fields:
            - {name: conversation, type: uint, bits: 32, const: 0}
            - {name: command, type: uint, bits: 8, enum: {81: data, 82: ack, 83: probe, 84: window}, expect: command >= 81 && command <= 84}
            - {name: to_come, type: uint, bits: 8}
            - {name: window, type: uint, bits: 16}
            - {name: clock, type: uint, bits: 32}
            - {name: sequence, type: uint, bits: 32}
            - {name: next_expected, type: uint, bits: 32}
            - {name: size, type: uint, bits: 32}
            - name: segment_data
              type: bytes
              size: size
              if: command == "data"
              open:
                ordered: {number: sequence}
                join: {last: to_come == 0, verify: true}
                as:
                  - {name: kind, type: uint, bits: 8, enum: {1: hello, 2: ping, 3: data, 4: pong}, expect: kind >= 1 && kind <= 4}
                  - {name: message, type: bytes, size: end, if: kind == "data", open: true}
                  - {name: control, type: uint, bits: 32, if: kind != "data" && left} # a cookie or a clock
