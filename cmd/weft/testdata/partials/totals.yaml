inputs: {x: "f64[n]"}
steps: {average: mean(x), least: argmin(x), best: "topk(x, 2)[1]", big: "x[x > 7]"}
outputs: [average, least, best, big]
