// RUN: barrierc opt %s --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file --verify-diagnostics

// expected-error @below {{has been lowered before: there is a @__spv__shader}}
gpu.module @shader {}

// -----

// expected-error @below {{has been lowered before: there is a @__spv__kernel}}
gpu.module @kernel [#spirv.target_env<#spirv.vce<v1.1, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {}
