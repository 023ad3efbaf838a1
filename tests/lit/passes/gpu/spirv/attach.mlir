// RUN: barrierc opt %s --spirv-attach-target='module=a ver=v1.3 caps=Shader,Int8 vendor=AMD' \
// RUN:   | filecheck %s
// RUN: not barrierc opt %s --spirv-attach-target=caps=Shadr 2>&1 | filecheck %s --check-prefix=TYPO

// CHECK: @a [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, AMD, #spirv.resource_limits<>>]
// CHECK: @b {
// TYPO: error: the option 'caps' cannot be 'Shadr'
// TYPO: Shader
gpu.module @a {}
gpu.module @b {}
