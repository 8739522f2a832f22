// Package exec runs graphs on a GPU or on the CPU.
//
// Open a device once, compile each graph once, and run it on data of any size:
//
//	device, err := exec.Open("auto")
//	program, err := device.Compile(g)
//	result, err := program.Run(ctx, exec.Bind(x, data), exec.Set(limit, 0.5))
//	defer result.Close()
//	values, err := exec.Read(result, y)
//
// Here x, limit and y are handles, which [graph.Input], [graph.Param] and [graph.Output] returned.
// Most functions that take a handle have a twin that takes a name, for a graph from a pipeline file.
//
// # Giving a run its inputs
//
//	Data                        By handle   By name
//	a slice                     Bind        BindArray, ArrayOf
//	a list                      BindList    BindArray, ListOf
//	a scalar                    Set         BindArray, ScalarOf
//	a Buffer                    BindTo      BindBuffer
//	an earlier run's output     BindFrom    BindOutput
//
// Each gives a [Binding], for [Program.Run] or, without waiting, [Program.Start].
//
// # Reading its outputs
//
//	As                          By handle   By name
//	a slice                     Read        Result.Array, Elements
//	a List                      ReadRows    Result.Array, AsList
//	a scalar                    ReadScalar  Result.Array
//	a shape                     ShapeOf     Result.Shape
//	a Buffer                    BufferOf    Result.Buffer
//	written to your Buffer      IntoBuffer  Into
//
// [Result.Rows] copies only some rows, and [Result.View] avoids the copy where it can.
//
// # Memory
//
// A [Buffer] keeps data on the device between runs. Whatever has a Close method holds memory of the
// device until it, or the device, is closed, and closing twice is harmless. [MemoryLimit] caps that
// memory. Slices that do not fit are run in chunks; [Program.RunInChunks] does so for a stream of data.
//
// # Errors
//
// Bad data gives a [*Fault], which names the step and the position. Other errors match [ErrInvalid],
// [ErrOutOfMemory] or one of their neighbours. A bug in Weft gives [ErrInternal], not a panic.
//
// # Services and other CUDA libraries
//
// Devices, programs, results, buffers and streams are safe for concurrent use, and no caller needs to
// lock a thread. [Precompile] spares a deployment the compiler. [Attach], [Wrap] and [On] share a
// context, memory and a stream with another library. [Plan] and [Program.Profile] show what a run launches.
package exec
