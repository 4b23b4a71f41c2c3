// Marks the symbols that a shared nnpool exports. Everything else is hidden.
#ifndef NNPOOL_EXPORT_H_
#define NNPOOL_EXPORT_H_

#ifdef NNPOOL_BUILDING_SHARED
#define NNPOOL_API __attribute__((visibility("default")))
#else
#define NNPOOL_API
#endif

#endif  // NNPOOL_EXPORT_H_
