// Package primitives holds operations that are composed from those of package graph. They have no kernels
// of their own, so they fuse with their neighbours as any other steps do.
//
// Each takes a graph.Value or a *graph.Node. One that keeps the element type gives back the same kind.
//
// # Statistics
//
// [Var], [Std], [LogSumExp], [Softmax] and [LogSoftmax] cover every element, or each row along an axis. So do [NanSum],
// [NanMean], [NanMin] and [NanMax], which skip NaN. [EMA] is a moving average.
//
// # Selecting
//
// [FlatNonzero] and [Argwhere] find the elements that are not zero, and [CountNonzero] counts them.
// [Partition] gives both sides of a filter, and [Prune] keeps the scores near the best of their row.
//
// # Runs and distinct values
//
// [Runs] starts a row wherever a key changes. [RunLengths] encodes runs. [Unique] gives each distinct value, and [UniqueCounts] counts them.
//
// # Lists
//
// [DropEmptyRows] removes empty rows, and [UniqueInRows] repeated elements.
// [RowIDsFromOffsets] and [OffsetsFromRowIDs] convert between two ways to describe rows.
//
// # Random numbers
//
// [Random] gives uniform numbers that depend only on a seed.
package primitives
