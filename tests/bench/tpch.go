package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/examples/tpch"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/pipeline"
)

// duckDB is the one peer of the queries, and runs on the CPU.
const duckDB = "duckdb"

// queryWorkloads are the pipelines of examples/tpch. A size is the number of rows in lineitem.
func queryWorkloads() (all []*workload) {
	for _, name := range []string{"q1", "q3", "q5", "q6", "q12", "q14", "q18"} {
		text, err := tpch.Pipelines.ReadFile(name + ".yaml")
		if err != nil {
			panic(err)
		}
		all = append(all, &workload{
			name: name, sizes: sizes("6000000 60000000"), pipeline: string(text), reads: readsAll,
			inputs: func(s size) (inputs []input) {
				for _, in := range parseQuery(string(text)).Inputs {
					inputs = append(inputs, input{in.Name, in.Type.String(), []recipe{database(s.count()).column(in.Name)}})
				}
				return inputs
			},
		})
	}
	return all
}

func parseQuery(text string) *pipeline.Pipeline {
	p, err := pipeline.Parse("query", []byte(text))
	if err != nil {
		panic(err)
	}
	return p
}

// runDuckDB has DuckDB time the queries among cases, and compares its answers with those of Weft on the CPU.
func (r *runner) runDuckDB(ctx context.Context, cases []*benchCase) {
	bySize := map[database][]*benchCase{}
	for _, c := range cases {
		if d := database(c.size.count()); c.suits(duckDB) {
			bySize[d] = append(bySize[d], c)
		}
	}
	for d, queries := range bySize {
		dir, err := os.MkdirTemp("", "tpch")
		if err == nil {
			err = errors.Join(r.askDuckDB(ctx, d, dir, queries), os.RemoveAll(dir))
		}
		r.note(err)
	}
}

func (r *runner) askDuckDB(ctx context.Context, d database, dir string, queries []*benchCase) error {
	if err := d.write(ctx, dir); err != nil {
		return err
	}
	var lines string
	for _, c := range queries {
		lines += fmt.Sprintf("%s\t%s\t%s\n", c.name, c.size.name, dir)
	}
	if err := r.peers.run(ctx, duckDB, lines, r.emit); err != nil {
		return err
	}
	var shared pantry
	for _, c := range queries {
		got, err := r.cpu.expect(ctx, c, shared.inputs(c))
		if err == nil {
			err = checkAnswer(c, got, dir)
		}
		r.note(err)
	}
	return nil
}

// checkAnswer compares the results of a query with DuckDB's, which are in a CSV file in dir.
func checkAnswer(c *benchCase, got arrays, dir string) error {
	answer, err := files.Open(filepath.Join(dir, c.name+".csv"), files.Options{})
	if err != nil {
		return err
	}
	defer answer.Close()
	for i, name := range parseQuery(c.pipeline).Outputs {
		want, err := answer.Read(files.Request{Columns: []string{name}, Elem: got[i].Values.Type, Shape: make([]int, convert.Rank(got[i]))})
		if err == nil {
			err = compare(got[i], want[0], 0)
		}
		if err != nil {
			return fmt.Errorf("%v: %s is not DuckDB's: %w", c, name, err)
		}
	}
	return nil
}

func tablesCommand() *cobra.Command {
	var scale float64
	cmd := &cobra.Command{
		Use:   "tables DIR",
		Short: "Write the columns of TPC-H's tables that the queries read, as Parquet files",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if scale <= 0 || scale*linesAtScale1 > maxElements {
				return fmt.Errorf("the scale %v is out of range", scale)
			}
			if err := os.MkdirAll(args[0], 0o777); err != nil {
				return err
			}
			return database(scale*linesAtScale1).write(cmd.Context(), args[0])
		},
	}
	cmd.Flags().Float64Var(&scale, "scale", 1, "the scale factor: 1 gives six million lines")
	return cmd
}

// write writes each table to a Parquet file in dir.
func (d database) write(ctx context.Context, dir string) error {
	tables := map[string][]files.Column{}
	for _, name := range slices.Sorted(maps.Keys(tableColumns)) {
		path := filepath.Join(dir, tableNames[name[0]]+".parquet")
		tables[path] = append(tables[path], files.Column{Name: name, Array: d.column(name).generate()})
	}
	return files.WriteAll(ctx, tables)
}

const linesAtScale1 = 6_000_000

var tableNames = map[byte]string{
	'l': "lineitem", 'o': "orders", 'c': "customer", 'p': "part", 's': "supplier", 'n': "nation", 'r': "region",
}
