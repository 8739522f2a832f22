inputs: {x: "f64[n]"}
steps: {drop: max(cummax(x) - x)}
outputs: [drop]
