package tests

import (
	"flag"
	"maps"
	"slices"
)

var large = flag.Bool("large", false, "add inputs of up to 2^23 elements, which reach the GPU's largest tiles and groups")

// around returns each boundary and the sizes next to it.
func around(boundaries ...int) []int {
	var sizes []int
	for _, b := range boundaries {
		sizes = append(sizes, b-1, b, b+1)
	}
	return sizes
}

// tileSizes lie on both sides of every vector, warp and tile.
var tileSizes = around(1, 4, 8, 16, 32, 256, 512, 1024, 2048, 4096, 8192)

// groupSizes lie on both sides of a group of 32 tiles, of 32 such groups, and of the GPU's change of tile shape.
func groupSizes() []int {
	if *large {
		return append(around(1<<14, 1<<15, 1<<16, 1<<17, 1<<18, 1<<19, 1<<21), 1<<23+1<<18+1)
	}
	return append(around(1<<16), 1<<18+1)
}

// vectors returns a layout for each size of n.
func vectors(sizes ...int) []layout {
	var layouts []layout
	for i, n := range sizes {
		layouts = append(layouts, layout{n: n, k: n/2 + 1, seed: uint64(i)})
	}
	return layouts
}

// fewVectors is for tests that are repeated for every type.
var fewVectors = vectors(0, 1, 33, 2049, 8195)

// matrices returns shapes whose rows suit a thread, part of a warp, a block and several blocks.
func matrices() []layout {
	shapes := [][2]int{
		{0, 3}, {1, 1}, {1, 9}, {9, 1}, {4099, 2}, {1025, 3}, {513, 8}, {130, 31}, {129, 32}, {65, 33},
		{33, 255}, {9, 257}, {9, 1000}, {3, 2048}, {3, 4097}, {2, 8193}, {5, 0},
	}
	if *large {
		shapes = append(shapes, [2]int{300_001, 8}, [2]int{64_000, 33}, [2]int{2100, 1000}, [2]int{3, 700_001}, [2]int{700_001, 3})
	}
	var layouts []layout
	for i, shape := range shapes {
		layouts = append(layouts, layout{r: shape[0], c: shape[1], k: 5, seed: uint64(i)})
	}
	return layouts
}

// raggeds returns lists of every row shape, with few and with many values to a row.
func raggeds() []layout {
	layouts := []layout{{}, {r: 1}, {r: 9000, k: 3}, {r: 1, n: 1, k: 1}, {r: 1, n: 8193, k: 2}, {r: 2048, n: 2048, k: 32}}
	sizes := [][2]int{{7, 33}, {300, 4097}, {9000, 2047}}
	if *large {
		sizes = append(sizes, [2]int{70_000, 1<<16 + 1})
		layouts = append(layouts, layout{r: 300_000, n: 1<<21 + 4099, k: 9, rows: "skewed"},
			layout{r: 30_000, n: 1<<21 + 9, k: 9, rows: "even"}, layout{r: 1<<21 + 5, n: 1<<18 + 9, k: 9, rows: "deserts"})
	}
	for _, rows := range slices.Sorted(maps.Keys(rowShapes)) {
		for i, size := range sizes {
			layouts = append(layouts, layout{r: size[0], n: size[1], k: min(size[0], 9), rows: rows, seed: uint64(i)})
		}
	}
	return layouts
}
