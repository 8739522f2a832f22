package main

import (
	"fmt"
	"strconv"
	"strings"
)

// Whom a row may be about, besides the peers.
const (
	weft    = "weft"
	unfused = "weft_unfused"
	inGo    = "weft_go"
	command = "weft_command"
	floor   = "floor"
	loop    = "loop"
)

// own are all those that are not peers.
var own = []string{weft, unfused, inGo, command, floor, loop}

// devicePrefix starts the comment that names the device of the rows after it.
const devicePrefix = "# device: "

// row is one measurement.
type row struct {
	workload, size, who string
	microseconds        float64
}

func (r row) String() string {
	return fmt.Sprintf("%s\t%s\t%s\t%.2f", r.workload, r.size, r.who, r.microseconds)
}

// parseRow reads the first four fields of a line.
func parseRow(line string) (row, error) {
	if fields := strings.Split(line, "\t"); len(fields) >= 4 {
		if time, err := strconv.ParseFloat(fields[3], 64); err == nil && time > 0 {
			return row{fields[0], fields[1], fields[2], time}, nil
		}
	}
	return row{}, fmt.Errorf("%q is not a workload, a size, a name and a time, separated by tabs", line)
}
