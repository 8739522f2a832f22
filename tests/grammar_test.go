package tests

// The random graphs' steps are written in this grammar. {a;b} is a choice, and $name is a phrase
// or a hole. A step that the reference refuses is dropped, so a form need not always be valid.

// grammar holds the shapes of the inputs, of which a graph uses one family, and the steps.
type grammar struct {
	families [][]string
	forms    []form
	loops    bool
}

// form is a step. It works on $x, an earlier value of the kind that its subject names.
type form struct {
	weight  int
	subject kind
	text    string
}

var anyGraph = grammar{families: families, forms: forms, loops: true}

var forms = []form{
	// By element.
	{8, anyValue, "$x {+;-;*;+;-;/} $operand"},
	{2, anyValue, "$operand {-;/;<;<<} $x"},
	{2, anyValue, "$x {//;%} {3;-2;7;$operand;($like | 1)}"},
	{2, anyValue, "$x {&;|;^;<<;>>;and;or} $operand"},
	{3, anyValue, "$x $compare $operand"},
	{2, anyValue, "{-;~;not }$x"},
	{2, anyValue, "{abs;floor;ceil;round;isnan;sqrt}($x)"},
	{1, anyValue, "{exp;expm1;log;log1p;log2;log10;sinh;cosh;tanh;sin;cos;tan;arcsin;arccos;arctan;erf}($x)"},
	{1, anyValue, "{arctan2;hypot;logaddexp}($x, $operand)"},
	{1, anyValue, "{isinf($x);isfinite($x);sign($x);bitwise_count($x);round($x, {1;-1});clip($x, {None, $operand;$operand, None})}"},
	{2, anyValue, "{minimum;maximum}($x, $operand)"},
	{1, anyValue, "{clip($x, $operand, $operand);fma($x, $operand, $operand);pow($x, {2;3;$operand})}"},
	{3, anyValue, "$type($x)"},
	{4, anyValue, "where($mask, {$x;$like}, $operand)"},
	{2, integers, "where($x != 0, $operand {//;%} $x{; + 1}, $operand)"},

	// Shape.
	{1, shaped, "{len($x);iota(len($x));full(len($x), $scalar);iota(count_nonzero($mask))}"},
	{1, shaped, "{flatten($x);reshape($x, {(-1, 1);(1, -1);(-1, 2);(len($x), -1);(-1,)})}"},
	{2, shaped, "{concat;stack}($x, {$like;$array;$list}{;;, $like}{;, axis=1;$axis})"},
	{4, shaped, "shift($x, {1;1;2;-1;-3;33;0;$count}{;, fill=$fill}{;$axis})"},
	{3, shaped, "diff($x{;$axis})"},
	{2, shaped, "$x[{;;1;3;-2;$count}:{;;-1;5;300;$count}{;;:2;:-1;:-3}]"},
	{4, shaped, "$x[$item, $item{;;, $item}]"},
	{2, shaped, "{flip($x{;$axis;$axes});transpose($x{;, axes=(1, 0, 2)});flatten($x$axis)}"},
	{1, shaped, "windows($x, {1;2;3;9}{;$axis})"},
	{3, shaped, "{$pairwise;var;nanmax}({;abs}(windows($x, {2;3;7;9;$count + 1}{;;$axis})), axis=-1)"},

	// Scan.
	{10, shaped, "{cumsum;cumsum;cummin;cummax;cumprod}($x{;$axis}$scanning$folding)"},
	{1, shaped, "scan($keepLast, $x + False, identity=0{;$axis})"},
	{1, shaped, "scan($affine, (i32($x) | 1, i32($like)), identity=(1, 0){;$axis})"},
	{1, shaped, "ema($x, {0.5;0.125;0.9}{;$axis})"},

	// Reduce.
	{8, shaped, "{sum;sum;min;max;prod}($x{;$axis}$keeping$folding)"},
	{5, shaped, "{argmin;argmax;argmin;argmax;any;all;count_nonzero}($x{;$axis}$keeping)"},
	{2, shaped, "{mean;var;logsumexp;softmax;log_softmax}($x{;$axis})"},
	{2, shaped, "{nansum($x;nanmean($x;nanmin($x;std($x, ddof=1}{;$axis})"},
	{1, shaped, "{sum;max;any;mean;var;median}($x$axes$keeping)"},
	{3, tables, "{;$pairwise}($x[i64($list) % len($x)]{;, axis={1;-2;-1}})"},
	{3, shaped, "$x {-;>=} {max;min;sum}($like, axis=-1, keepdims=True)"},
	{2, tables, "$pairwise(reshape($x, (len($x), 1, -1)) $paired $array[:{2;9;40}], axis=-1)"},
	{1, tables, "$pairwise(reshape($x, (len($x), -1, 1)) $paired reshape(concat($like[0], $array[-1]), (-1, 2)), axis=1)"},
	{1, tables, "{argmin;max;sum}($pairwise(abs(reshape($x, (len($x), 1, -1)) - $like[:17]), axis=-1), axis={0;1})"},
	{2, shaped, "$pairwise(reshape($x[:6], (-1, 1, {2;3})) $paired reshape($like[-6:], (-1, {1;2;3})), axis={-1;-1;1;0})"},
	{1, flat, "$pairwise(windows($x, 7) $paired {iota(7);$like[:7]}, axis=-1)"},
	{1, shaped, "reduce($keepLast, $x + False, identity=0{;$axis})"},
	{1, shaped, "reduce($affine, (i64($x) | 1, i64($like)), identity=(1, 0){;$axis})"},

	// Compact.
	{10, shaped, "$x[$mask]"},
	{2, shaped, "$x[$perRow $compare $literal]"},
	{3, shaped, "{flatnonzero;argwhere}({$x;$mask})"},
	{2, shaped, "partition($x, $mask)"},

	// Gather.
	{4, shaped, "$x[{$index;i64($any) % len($x);i32($flat) % len($x);0;-1;argmax($perRow)}]"},
	{2, shaped, "take($x, {$index;i64($any) % 3;1}{;$axis}{;, fill=$fill;, fill=[]})"},
	{1, integers, "where($x >= 0 and $x < {3;len($x)}, $flat[$x], $operand)"},
	{2, shaped, "take_along_axis($x, {i64($like) % 2;i64($like) * 0;ranks($x) // 2;argmax($x, axis=-1, keepdims=True)}{;$axis})"},
	{1, flat, `searchsorted(cummax($x), $any{;, side="right"})`},
	{1, shaped, `searchsorted(cummax($x, axis=-1), {$like;$perRow;$list}{;, side="right"})`},

	// Segment.
	{3, shaped, "{ragged($x, starts=$perRow $compare $literal);runs($x, $perRow)}"},
	{1, lists, "ragged({values($x);values($like);$flat}, {offsets=offsets($x);lengths=lengths($like);lengths=$perRow})"},
	{4, lists, "{values;flatten;offsets;lengths;row_ids;ranks}($x)"},
	{2, flat, "expand({i64($x) % 4;i32($x > 2);$x})"},
	{2, shaped, "repeat($x, {i64($perRow) % 3;$perRow;i32(flatten($like)) & 1;2})"},
	{1, lists, "pad($x, {1;3;8}{;, fill=$fill})"},
	{2, shaped, "run_lengths($x)"},
	{1, lists, "{runs($x, $like);unique($x, axis=-1);repeat($x, {2;i64($like) % 3}$axis)}"},
	{2, shaped, "{combinations($x[..., :9], 2);cartesian($x[..., :5], {$like;$list;$array}[..., -3:])}"},

	// Keys.
	{3, shaped, "{sort;argsort}($x{;$axis}{;;, descending=True})"},
	{1, flat, "$like[argsort($x)]"},
	{2, shaped, "topk($x, {1;3;40;$count}{;$axis}{;, largest=False})"},
	{2, shaped, "{median($x;quantile($x, {0;0.3;1}}{;$axis}$keeping)"},
	{1, flat, "{sort;argsort}($x{;, descending=True})[{0;-1;len($x) // 2;:2;:$count}]"},
	{1, shaped, "{unique_counts($x);group_by($x, $like);group_by($x, $bin, n={5;300})}"},
	{2, flat, `{join($x, {$flat;unique($flat)}{;, how="left"});isin($any, $x);unique(($x, $like));argsort(($x, $like))}`},
	{3, shaped, `scatter($x, {i64($any) % len($x);i32($like) % len($x);$index;-1}, {$x;$like;$flat;$fill}{;, op="{add;add;min;max}"})`},
	{1, tables, `scatter($x, (i64($flat) % len($x), {0;-1;i32($flat) & 1}), {$flat;$fill}{;, op="add"})`},
	{2, shaped, "bincount({$bin;$bin;$x}, {5;300;len($x) + 5}{;, weights=$x})"},
	{1, shaped, "histogram($x, {1;4;10}, {0;-1.5}, {1;3.1;len($x)})"},
}

var phrases = map[string]string{
	"operand":  "{$like;$like;$like;$scalar;$literal;$literal;$perRow;$flat}",
	"mask":     "{($like $compare $literal);($x $compare $literal);($like $compare $like);$flags}",
	"compare":  "{<;>;>;<=;>=;!=;!=;==}",
	"literal":  "{0;1;1;2;3;4;-1;0.5;1.5;True}",
	"fill":     "{0;1;7;-1;$scalar}",
	"bin":      "i32($like) % 5",
	"count":    "{len($flat) // 2;count_nonzero($mask)}",
	"axis":     ", axis={-1;-1;-1;0;1}",
	"axes":     ", axis={(0, 1);(0, -1);(2, 1)}",
	"item":     "{:;:;:;1:;:-1;::-1;1:4:2;:$count;0;0;-1;None;...;i64($flat) % 2;$index}",
	"scanning": "{;;;, exclusive=True}{;;;, reverse=True}",
	"folding":  "{;;;, initial=$fill}{;;;;;, dtype=$type}",
	"keeping":  "{;;, keepdims=True}",
	"pairwise": "{sum;sum;sum;min;max;prod;argmin;argmax;any;mean}",
	"paired":   "{-;*;+;!=;^}",
	"type":     "{bool;i8;i16;i32;i32;i64;i128;u8;u16;u32;u64;f16;bf16;f32;f32;f64}",
	"keepLast": keepLast, // 0 is no identity for -0, which adding False turns to 0
	"affine":   affine,
}
