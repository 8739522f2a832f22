inputs: {city: "str[n]", x: "f64[n]"}
steps: {"cities, groups": "group_by(x, city)", total: "sum(groups, axis=-1)"}
outputs: [cities, total]
