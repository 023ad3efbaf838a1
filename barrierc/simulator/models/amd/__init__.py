"""The ops of rocdl and amdgpu. A wave runs in lockstep, and is one agent to the checker."""
