#include "baseline.h"

#include "core/numbers.h"

namespace nnpool::bench {
namespace {

// Like nnpool's, these kernels are compiled for a type and a reduction, and not for a shape.
constexpr const char* kSource = R"(
#if U8
typedef uchar Element;
typedef int Total;
#define MEAN(total, n) ((total + n / 2) / n)
#define LOWEST 0
#define MAX max
#else
typedef float Total;
#define MEAN(total, n) (total / n)
#define LOWEST (-INFINITY)
#define MAX fmax
#endif
#if F16
typedef half Element;
#define GET(p, i) vload_half(i, p)
#define SET(p, i, v) vstore_half_rte(v, i, p)
#else
#define GET(p, i) p[i]
#define SET(p, i, v) p[i] = v
#endif
#if F32
typedef float Element;
#endif

// An axis is its size, output size, window, stride, pad before and pad after.
kernel void pool(global const Element* restrict input, global Element* restrict output, uint count,
                 uint channels, int8 rows, int8 columns, int counts_padding) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint step = INTERLEAVED ? channels : 1;
  const uint pixel = i / step, line = pixel / columns.s1, plane = line / rows.s1;
  const int left = (int)(pixel % columns.s1) * columns.s3 - columns.s4;
  const int top = (int)(line % rows.s1) * rows.s3 - rows.s4;
  const int x0 = max(left, 0), x1 = min(left + columns.s2, columns.s0);
  const int y0 = max(top, 0), y1 = min(top + rows.s2, rows.s0);
  const uint first = plane * rows.s0 * columns.s0 * step + i % step;
  Total total = AVERAGE ? 0 : LOWEST;
  for (int y = y0; y < y1; ++y) {
    for (int x = x0; x < x1; ++x) {
      const Total cell = GET(input, first + (y * columns.s0 + x) * step);
      total = AVERAGE ? total + cell : MAX(total, cell);
    }
  }
  const int padded = min(columns.s2, columns.s0 + columns.s5 - left) *
                     min(rows.s2, rows.s0 + rows.s5 - top);
  const int divisor = counts_padding ? padded : (x1 - x0) * (y1 - y0);
  SET(output, i, AVERAGE ? MEAN(total, divisor) : total);
}

kernel void activate(global Element* output, uint count, float low, float high) {
  const uint i = get_global_id(0);
  if (i < count) SET(output, i, clamp((Total)GET(output, i), (Total)low, (Total)high));
}
)";

std::string flag(const char* name, bool on) {
  return std::string(" -D") + name + (on ? "=1" : "=0");
}

cl_int8 packed(const Axis& axis) {
  cl_int8 fields = {};
  cl_int* next = fields.s;
  for (const Index field :
       {axis.size, axis.output_size, axis.window, axis.stride, axis.pad_before, axis.pad_after}) {
    *next++ = static_cast<cl_int>(field);
  }
  return fields;
}

template <typename... Arguments>
cl::Kernel bind(const cl::Program& program, const char* name, const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

}  // namespace

void Baseline::prepare(const Pooling& pooling, const cl::Buffer& input, const cl::Buffer& output) {
  const std::string options = flag("U8", pooling.type == Type::u8) +
                              flag("F16", pooling.type == Type::f16) +
                              flag("F32", pooling.type == Type::f32) +
                              flag("AVERAGE", pooling.reduction == Reduction::average) +
                              flag("INTERLEAVED", pooling.layout == Layout::channels_last);
  cl::Program& program = programs_[options];
  if (program() == nullptr) {
    program = cl::Program(queue_.getInfo<CL_QUEUE_CONTEXT>(), kSource);
    program.build(options.c_str());
  }
  const auto count = static_cast<cl_uint>(output_count(pooling));
  pool_ = bind(program, "pool", input, output, count, static_cast<cl_uint>(pooling.channels),
               packed(pooling.axes[0]), packed(pooling.axes[1]),
               cl_int{pooling.divisor == Divisor::padded_cells ? 1 : 0});
  const bool floats = is_float(pooling.type);
  activate_ =
      bind(program, "activate", output, count,
           static_cast<float>(floats ? pooling.float_clamp.low : pooling.integer_clamp.low),
           static_cast<float>(floats ? pooling.float_clamp.high : pooling.integer_clamp.high));
  const auto limit =
      pool_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue_.getInfo<CL_QUEUE_DEVICE>());
  const Index group = smaller<Index>(128, static_cast<Index>(limit));
  group_ = cl::NDRange(group);
  items_ = cl::NDRange(round_up(count, group));
}

void Baseline::enqueue() const {
  queue_.enqueueNDRangeKernel(pool_, cl::NullRange, items_, group_);
  queue_.enqueueNDRangeKernel(activate_, cl::NullRange, items_, group_);
}

}  // namespace nnpool::bench
