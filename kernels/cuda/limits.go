package cuda

import "github.com/weft/weft/planner/lower"

// Limits says what one kernel can do on t.
func (t Target) Limits() lower.Limits {
	return lower.Limits{
		HeldWidth: t.widestOwner().width(), SharedBytes: maxMovedBytes, MeanListWidth: maxMeanListWidth, SlowLaunches: true,
		RowCoordinates: true, FastStrides: true, MinTabulatedReads: minTabulatedReads,
		SmallTable: maxCopiedKeys, FewGroups: maxRecentWords,
		Pairs: lower.PairLimits{MinPairs: minPairs, MinSide: minPairSide},
	}
}
