"""The alignment methods: each turns a task into beliefs."""
