package main

import "context"

func serve(context.Context, stdio, []string) error { return usageErrorf("serve is not built yet") }
