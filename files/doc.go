// Package files reads arrays from files, and writes them to files. It is what the weft command uses,
// so a Go program accepts the same files and gives the same errors.
//
// # Formats
//
// The extension of a path gives its format.
//
//	.npy                           one array, with no name
//	.npz                           named arrays and lists
//	.arrow .feather .ipc .arrows   a table, in Arrow's file or stream format
//	.parquet                       a table
//	.csv .tsv                      a table, with a list as JSON in a cell
//	.json                          one value, an object of named values, or an array of records
//	.jsonl .ndjson                 a table, with a record on each line
//
// Any of them may be compressed, as in trips.csv.gz or trips.jsonl.zst. [Open] also takes a folder or a pattern, as one table.
//
// # Reading
//
// [Read] returns one column as a Go slice:
//
//	price, err := files.Read[float32]("prices.csv", "close")
//
// For several columns, a matrix, a list or a large file, [Open] the file and pass [File.Read] a
// [Request] for each value. [Vector], [Matrix] and [List] make the usual ones. The arrays are ready
// for exec.BindArray, and are not copied if the file already has their layout.
//
//	f, err := files.Open("trips.parquet", files.Options{})
//	...
//	defer f.Close()
//	arrays, err := f.Read(files.Vector[float64]("fare"), files.Matrix[float32]("lat", "lon"))
//
// [File.Batches] gives the same rows some at a time, for a table that need not fit in memory.
//
// # Conversion
//
// Data converts to the requested type. It may be rounded to a float type; any other change of a value
// is an error that names the column and the row. So is a null, unless the request has a fill. As an
// integer, a date or a timestamp counts seconds since 1970, and a duration seconds, whatever the
// file stores, unless the request has another unit.
//
// The separator, the header, the decimal mark and the order of dates in a CSV are found from the file.
// Where it is ambiguous, the error names the one of the [Options] that settles it, by the
// command's flag: --skip-lines is SkipLines.
//
// # Writing
//
// [Write] and [WriteAll] write files whole or not at all, so a failure leaves what was there before.
// [Encode] writes a format to any [io.Writer].
//
//	days, err := result.Array("days")
//	...
//	err = files.Write(ctx, "days.parquet", files.Column{Name: "days", Array: days})
package files
