package cuda

import "github.com/weft/weft/planner/lower"

// Limits says what one kernel can do on t.
func (t Target) Limits() lower.Limits {
	return lower.Limits{
		HeldWidth: t.widestOwner().width(), SharedBytes: maxMovedBytes, MeanListWidth: maxMeanListWidth, SlowLaunches: true,
		Pairs: lower.PairLimits{MinPairs: minPairs, MinSide: minPairSide},
	}
}
