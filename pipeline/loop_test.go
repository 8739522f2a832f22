package pipeline_test

import (
	"strings"
	"testing"
)

func TestErrorsInLoops(t *testing.T) {
	for steps, message := range map[string]string{
		`§l: {state: {a: 1}}`:                                   `needs "while" or "for"`,
		`l: {§whilst: x}`:                                       `did you mean "while"?`,
		`l: {while: x §> 0}`:                                    "while needs one bool, not bool[?]",
		`§l: {for: {a: n}}`:                                     "not through a scalar",
		`l: {for: {a: x}, state: {§turn: 0}}`:                   `a loop defines "turn" itself`,
		`l: {for: {a: x}, collect: {§turns: a}}`:                `a loop defines "turns" itself`,
		`l: {for: {a: x}, state: {b: 0}, collect: {§b: a}}`:     `"b" is already defined`,
		`l: {for: {a: x}, state: {total: 0}, next: {§totl: a}}`: `did you mean "total"?`,
		`l: {for: {a: x}, state: {b: 0}, next: {b: §a}}`:        "step l.b: state keeps its type and rank, but i64 becomes f32",
		`l: {for: {a: x}, state: {b: x}, next: {b: §a}}`:        "f32[?] becomes f32",
		`l: {for: {a: x}, while: §a > 0}`:                       `unknown name "a"`,
		`l: {for: {a: x}, steps: {§b: c, c: b}}`:                "a cycle",
		`§l: {for: {a: l.turns}}`:                               "uses itself",
		`l: {for: {a: x}, steps: {b: a}}, c: §l.b`:              `the loop has no result named "b"`,
		`l: {for: {a: x}}, c: 1 §+ l`:                           "not a loop",
		`§l: {for: {a: x}, collect: {b: "full((turn, 2), a)"}}`: "cannot be collected",
		nested(6, `§l: {while: "True"}`):                        "nest at most 6 deep",
	} {
		marked := `{inputs: {x: "f32[n]"}, steps: {` + steps + `}, outputs: [x]}`
		assertError(t, marked, message)
	}
}

func nested(depth int, steps string) string {
	return strings.Repeat(`l: {while: "True", steps: {`, depth) + steps + strings.Repeat("}}", depth)
}
