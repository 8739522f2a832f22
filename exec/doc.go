// Package exec runs graphs on a GPU or on the CPU.
//
// [Open] gives a [Device], [Device.Compile] turns a graph into a [Program] that serves every size,
// and [Program.Run] takes a [Binding] for each input and gives a [Result]. Data that should stay on
// the device between runs lives in a [Buffer].
//
// Every type here is safe for concurrent use, and no caller needs to lock a thread. Whatever has a
// Close method holds memory of the device until it, or the device, is closed. Closing twice is harmless.
package exec
