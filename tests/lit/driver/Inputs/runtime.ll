; Stands in for MLIR's GPU runtime. Device memory is the heap, and a launch prints what it is given.

@loaded = constant [11 x i8] c"load %.3s\0A\00"
@launched = constant [35 x i8] c"launch %s %ld x %ld, given %d, %d\0A\00"

declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @memcpy(ptr, ptr, i64)

define ptr @mgpuModuleLoad(ptr %image, i64 %size) {
  %magic = getelementptr i8, ptr %image, i64 1
  call i32 (ptr, ...) @printf(ptr @loaded, ptr %magic)
  ret ptr %image
}

define ptr @mgpuModuleGetFunction(ptr %module, ptr %name) { ret ptr %name }
define void @mgpuModuleUnload(ptr %module) { ret void }
define void @mgpuStreamSynchronize(ptr %stream) { ret void }

define ptr @mgpuStreamCreate() {
  %stream = call ptr @malloc(i64 1)
  ret ptr %stream
}

define void @mgpuStreamDestroy(ptr %stream) {
  call void @free(ptr %stream)
  ret void
}

define ptr @mgpuMemAlloc(i64 %size, ptr %stream, i8 %shared) {
  %memory = call ptr @malloc(i64 %size)
  ret ptr %memory
}

define void @mgpuMemFree(ptr %memory, ptr %stream) {
  call void @free(ptr %memory)
  ret void
}

define void @mgpuMemcpy(ptr %to, ptr %from, i64 %size, ptr %stream) {
  call ptr @memcpy(ptr %to, ptr %from, i64 %size)
  ret void
}

; For a kernel that takes an i32 and then a memref of them.
define void @mgpuLaunchKernel(ptr %name, i64 %grid, i64, i64, i64 %block, i64, i64, i32, ptr,
                              ptr %arguments, ptr, i64) {
  %first = load ptr, ptr %arguments
  %number = load i32, ptr %first
  %slot = getelementptr ptr, ptr %arguments, i64 2
  %aligned = load ptr, ptr %slot
  %data = load ptr, ptr %aligned
  %element = load i32, ptr %data
  call i32 (ptr, ...) @printf(ptr @launched, ptr %name, i64 %grid, i64 %block, i32 %number, i32 %element)
  ret void
}
