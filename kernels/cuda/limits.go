package cuda

import "github.com/weft/weft/planner/lower"

// Limits says what one kernel can do on a target.
func Limits(Target) lower.Limits {
	return lower.Limits{Pairs: lower.PairLimits{MinPairs: minPairs, MinRows: minPairRows}}
}
