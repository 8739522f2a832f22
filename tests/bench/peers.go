package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/weft/weft/internal/elem"
)

var (
	gpuPeers = []string{"cub", "torch", "torch_compiled", "cupy", "jax"}
	cpuPeers = []string{"numpy", "polars"}
)

// Peers check their results up to this many elements. Beyond it, their float32 running products
// drift from the right values by more than a useful tolerance.
const checkedElements = 1 << 17

// peerLines returns the cases as the peer who reads them, one a line. The fields are the workload, the
// size, the digests of the right results, and a recipe for each input.
func peerLines(ctx context.Context, cpu *engine, cases []*benchCase, who string) (string, error) {
	var lines strings.Builder
	for _, c := range cases {
		if !c.suits(who) {
			continue
		}
		var digests []string
		if c.size.count() <= checkedElements {
			in := new(pantry).inputs(c)
			want, err := cpu.expect(ctx, c, in)
			if err != nil {
				return "", err
			}
			for _, v := range written(in, want) {
				digests = append(digests, fmt.Sprint(digest(v)))
			}
		}
		fmt.Fprintf(&lines, "%s\t%s\t%s", c.name, c.size.name, strings.Join(digests, ","))
		for _, r := range c.recipes {
			fmt.Fprint(&lines, "\t", r)
		}
		lines.WriteByte('\n')
	}
	return lines.String(), nil
}

// peers runs the programs under the folder peers.
type peers struct {
	cub, python string
	device      string // "cuda" or "cpu"
	log         io.Writer
}

// run gives a peer its cases and passes on each row as it comes.
func (p peers) run(ctx context.Context, who, lines string, emit func(row)) error {
	cmd := exec.CommandContext(ctx, p.python, "tests/bench/peers/python/main.py", who, p.device)
	switch who {
	case "cub":
		cmd = exec.CommandContext(ctx, p.cub)
	case duckDB:
		cmd = exec.CommandContext(ctx, p.python, "tests/bench/peers/python/duckdb_peer.py")
	}
	cmd.Stdin, cmd.Stderr = strings.NewReader(lines), p.log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("peer %s (see tests/bench/README.md): %w", who, err)
	}
	var problems []error
	for scanner := bufio.NewScanner(out); scanner.Scan(); {
		if r, err := parseRow(scanner.Text()); err != nil {
			problems = append(problems, err)
		} else {
			emit(r)
		}
	}
	if err := errors.Join(append(problems, cmd.Wait())...); err != nil {
		return fmt.Errorf("peer %s: %w", who, err)
	}
	return nil
}

// hardware holds the two measurements behind the floor.
type hardware struct {
	launch    float64 // microseconds to launch an empty graph and wait for it
	bandwidth float64 // bytes read and written by a copy in a microsecond
}

func (h hardware) floor(bytes int) float64 { return h.launch + float64(bytes)/h.bandwidth }

func (p peers) measureHardware(ctx context.Context) (hardware, error) {
	const copied = 1 << 30
	times := map[string]float64{}
	lines := fmt.Sprintf("launch\t1\t\t%v\ncopy\t2^30\t\t%v\n", random(elem.U8, 1), random(elem.U8, copied))
	if err := p.run(ctx, "cub", lines, func(r row) { times[r.workload+" "+r.who] = r.microseconds }); err != nil {
		return hardware{}, fmt.Errorf("measuring the floor: %w", err)
	}
	launch := times["launch cub_graph"]
	return hardware{launch, 2 * copied / (times["copy cub"] - times["launch cub"])}, nil
}
