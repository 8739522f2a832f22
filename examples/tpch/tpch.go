// Package tpch holds seven queries of the TPC-H benchmark, each as a pipeline and in SQL.
// Their inputs have the names of TPC-H's columns, so each table's file needs only an --in:
//
//	go run ./tests/bench tables --scale 1 data
//	weft run examples/tpch/q3.yaml --in data/customer.parquet --in data/orders.parquet --in data/lineitem.parquet
//
// The benchmark times them, and checks their answers against DuckDB's: see tests/bench/README.md.
package tpch

import "embed"

// Pipelines holds q1.yaml and the others.
//
//go:embed *.yaml
var Pipelines embed.FS
