# Every kind of value
plain: &size 12
quoted: ["a\tb\u00e9", 'it''s', ~]
nested: &both {left: *size, right: [1, {deep: true}]}
again: *both
block: |
  two
  lines
list:
  - key: !!str value
  - - inner
