package cpu

import "github.com/weft/weft/planner/lower"

// Limits says which rows a kernel can hold.
func Limits() lower.Limits { return lower.Limits{} }
