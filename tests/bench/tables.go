package main

import (
	"fmt"
	"strings"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

// database is the size of TPC-H's tables, as the number of rows in lineitem. Its columns have the distributions that
// the specification gives. Unlike dbgen's, each value is a function of its position, so any scale takes only seconds.
type database int

// rows returns the length of the table that a letter stands for.
func (d database) rows(table byte) int {
	lines := int(d)
	switch table {
	case 'o':
		return (lines + linesInBlock - 1) / linesInBlock * ordersInBlock
	case 'c':
		return lines/40 + 2
	case 'p':
		return max(lines/30, 1)
	case 's':
		return max(lines/600, 1)
	case 'n':
		return len(nations)
	case 'r':
		return len(regions)
	}
	return lines
}

// tableColumn makes one column, which has n rows.
type tableColumn struct {
	typ      elem.Type
	generate func(d database, n int) exec.Array
}

func columnOf[T int32 | int64 | float64 | string](value func(d database, row int) T) tableColumn {
	return tableColumn{exec.ScalarOf(*new(T)).Values.Type, func(d database, n int) exec.Array {
		values := make([]T, n)
		tabulate(values, func(row int) T { return value(d, row) })
		return exec.ArrayOf(values)
	}}
}

// dates makes a column of times from days since 1970.
func dates(day func(row int) int) tableColumn {
	microseconds := columnOf(func(_ database, row int) int64 { return int64(day(row)) * 86400e6 })
	return tableColumn{elem.Time, func(d database, n int) exec.Array {
		a := microseconds.generate(d, n)
		a.Values.Type = elem.Time
		return a
	}}
}

func choices(seed uint64, words ...string) tableColumn {
	return columnOf(func(_ database, row int) string { return words[pick(seed, row, len(words))] })
}

var (
	serials    = columnOf(func(_ database, row int) int64 { return int64(row + 1) })
	rowNumbers = columnOf(func(_ database, row int) int32 { return int32(row) })
)

// tableColumns holds the columns that the queries read. The first letter of each names its table.
var tableColumns = map[string]tableColumn{
	"l_orderkey":      columnOf(func(_ database, line int) int64 { return orderKey(orderOf(line)) }),
	"l_partkey":       columnOf(func(d database, line int) int64 { return int64(d.partOf(line)) }),
	"l_suppkey":       columnOf(func(d database, line int) int64 { return int64(1 + pick(1, line, d.rows('s'))) }),
	"l_quantity":      columnOf(func(_ database, line int) float64 { return float64(quantityOf(line)) }),
	"l_extendedprice": columnOf(func(d database, line int) float64 { return float64(d.centsOf(line)) / 100 }),
	"l_discount":      columnOf(func(_ database, line int) float64 { return float64(discountOf(line)) / 100 }),
	"l_tax":           columnOf(func(_ database, line int) float64 { return float64(taxOf(line)) / 100 }),
	"l_returnflag":    columnOf(returnFlag),
	"l_linestatus":    columnOf(lineStatus),
	"l_shipmode":      choices(2, "REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"),
	"l_shipdate":      dates(shipDay),
	"l_commitdate":    dates(func(line int) int { return orderDay(orderOf(line)) + 30 + pick(3, line, 61) }),
	"l_receiptdate":   dates(receiptDay),

	"o_orderkey":      columnOf(func(_ database, order int) int64 { return orderKey(order) }),
	"o_custkey":       columnOf(database.customerOf),
	"o_totalprice":    columnOf(database.totalPrice),
	"o_orderdate":     dates(orderDay),
	"o_orderpriority": choices(4, "1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"),
	"o_shippriority":  columnOf(func(database, int) int32 { return 0 }),

	"c_custkey":    serials,
	"c_name":       columnOf(func(_ database, row int) string { return fmt.Sprintf("Customer#%09d", row+1) }),
	"c_nationkey":  columnOf(func(_ database, row int) int32 { return int32(pick(5, row, len(nations))) }),
	"c_mktsegment": choices(6, "AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"),

	"p_partkey":   serials,
	"p_type":      choices(7, partTypes()...),
	"s_suppkey":   serials,
	"s_nationkey": columnOf(func(_ database, row int) int32 { return int32(pick(8, row, len(nations))) }),

	"n_nationkey": rowNumbers,
	"n_name":      columnOf(func(_ database, row int) string { return nations[row] }),
	"n_regionkey": columnOf(func(_ database, row int) int32 { return int32(row * len(regions) / len(nations)) }),
	"r_regionkey": rowNumbers,
	"r_name":      columnOf(func(_ database, row int) string { return regions[row] }),
}

var (
	regions = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	nations = []string{
		"ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE",
		"ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES",
		"INDIA", "INDONESIA", "JAPAN", "CHINA", "VIETNAM",
		"FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM",
		"EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA",
	}
)

func partTypes() (types []string) {
	for size := range strings.FieldsSeq("STANDARD SMALL MEDIUM LARGE ECONOMY PROMO") {
		for finish := range strings.FieldsSeq("ANODIZED BURNISHED PLATED POLISHED BRUSHED") {
			for metal := range strings.FieldsSeq("TIN NICKEL BRASS STEEL COPPER") {
				types = append(types, size+" "+finish+" "+metal)
			}
		}
	}
	return types
}

// Each block of seven orders has one of each number of lines from 1 to 7, and so a line's order follows from its position.
const ordersInBlock, linesInBlock = 7, 28

// linesIn returns how many lines an order has.
func linesIn(order int) int {
	block := order / ordersInBlock
	return 1 + (pick(9, block, ordersInBlock)+order*(1+pick(10, block, ordersInBlock-1)))%ordersInBlock
}

func orderOf(line int) int {
	order := line / linesInBlock * ordersInBlock
	for rest := line % linesInBlock; rest >= linesIn(order); order++ {
		rest -= linesIn(order)
	}
	return order
}

// orderKey uses only the first 8 of each 32 numbers.
func orderKey(order int) int64 { return int64((order+1)/8*32 + (order+1)%8) }

// customerOf leaves out the keys that are multiples of 3.
func (d database) customerOf(order int) int64 {
	k := pick(11, order, d.rows('c')*2/3)
	return int64(k/2*3 + k%2 + 1)
}

func (d database) totalPrice(order int) float64 {
	first, cents := order/ordersInBlock*linesInBlock, 0
	for earlier := order - order%ordersInBlock; earlier < order; earlier++ {
		first += linesIn(earlier)
	}
	for line := first; line < first+linesIn(order); line++ {
		cents += d.centsOf(line) * (100 - discountOf(line)) / 100 * (100 + taxOf(line)) / 100
	}
	return float64(cents) / 100
}

func (d database) partOf(line int) int { return 1 + pick(12, line, d.rows('p')) }
func quantityOf(line int) int          { return 1 + pick(13, line, 50) }
func discountOf(line int) int          { return pick(14, line, 11) }
func taxOf(line int) int               { return pick(15, line, 9) }

func (d database) centsOf(line int) int {
	part := d.partOf(line)
	return quantityOf(line) * (90000 + part/10%20001 + 100*(part%1000))
}

// Days since 1970.
const (
	firstOrderDay = 8035 // 1992-01-01
	currentDay    = 9298 // 1995-06-17
)

func orderDay(order int) int  { return firstOrderDay + pick(16, order, 2406) }
func shipDay(line int) int    { return orderDay(orderOf(line)) + 1 + pick(17, line, 121) }
func receiptDay(line int) int { return shipDay(line) + 1 + pick(18, line, 30) }

func returnFlag(_ database, line int) string {
	if receiptDay(line) > currentDay {
		return "N"
	}
	return [...]string{"A", "R"}[pick(19, line, 2)]
}

func lineStatus(_ database, line int) string {
	if shipDay(line) > currentDay {
		return "O"
	}
	return "F"
}

// column is the recipe for a column of d.
func (d database) column(name string) recipe {
	return recipe{kind: name, typ: tableColumns[name].typ, shape: []int{d.rows(name[0])}, p: [4]float64{float64(d)}}
}

// readsAll counts the offsets of text too, which no recipe foresees.
func readsAll(in arrays) (bytes int) {
	for _, v := range written(nil, in) {
		bytes += len(v.Data)
	}
	return bytes
}
