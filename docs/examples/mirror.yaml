# A Mirror game whose objects have a NetworkTransformReliable and then one script.
# Nothing on the wire names a component, so list your prefab's in their order.
#
#   bitlens game.pcap --schema mirror.yaml
version: 1
name: meadow
over: mirror # `bitlens schemas mirror` shows the types that come with it
types:
  safety: {name: safety, type: uint, bits: 8} # starts each component
  spawned_components:
    - {name: sent, type: varuint}
    - name: transform
      if: sent & 1
      fields: [{type: safety}, {name: position, type: vector3}, {name: rotation, type: quaternion}]
    - name: creature
      if: sent & 2
      fields: [{type: safety}, {name: name, type: mirror_string}, {name: health, type: varsint}]
  changed_components:
    - {name: sent, type: varuint}
    - name: transform
      if: sent & 1
      fields:
        - {type: safety}
        - {name: x, type: mirror_axis} # a change from this object's last value
        - {name: y, type: mirror_axis}
        - {name: z, type: mirror_axis}
        - {name: rotation, type: quaternion}
    - name: creature
      if: sent & 2
      fields:
        - {type: safety}
        - {name: collections, type: uint, bits: 64}
        - {name: sync_vars, type: varuint}
        - {name: name, type: mirror_string, if: sync_vars & 1}
        - {name: health, type: varsint, if: sync_vars & 2}
fields:
  - {name: message, type: mirror_message}
  - name: body
    switch: message
    cases:
      Spawn:
        - {name: net_id, type: varuint}
        - {name: object, type: mirror_spawn}
        - {name: size, type: varuint}
        - {name: components, type: spawned_components, size: size - 1, if: size > 1, entity: {id: net_id}}
      EntityState:
        - {name: net_id, type: varuint}
        - {name: size, type: varuint}
        - {name: components, type: changed_components, size: size - 1, if: size > 1, entity: {id: net_id}}
      ObjectDestroy, ObjectHide:
        - {name: net_id, type: varuint, entity: {id: net_id, removed: true}}
      Command, Rpc:
        - {name: net_id, type: varuint}
        - {name: component, type: uint, bits: 8}
        - {name: method, type: uint, bits: 16}
        - {name: arguments, type: mirror_bytes}
    default: [{name: data, type: bytes, size: end}]
