// The reductions' tables for this instruction set. Each family is a file, so they compile side by
// side.
#ifndef NNPOOL_CPU_VECTOR_FAMILIES_H_
#define NNPOOL_CPU_VECTOR_FAMILIES_H_

#include "cpu/routines.h"

namespace nnpool::cpu::NNPOOL_TARGET {

FindRoutines extreme_routines;
FindRoutines indexed_routines;
FindRoutines float_routines;
FindRoutines integer_routines;

}  // namespace nnpool::cpu::NNPOOL_TARGET

#endif  // NNPOOL_CPU_VECTOR_FAMILIES_H_
