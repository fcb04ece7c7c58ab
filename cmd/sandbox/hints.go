package main

func inert(s string) string     { return s }
func inFlags(s string) string   { return s }
func flagHint(s string) string  { return s }
func shellWord(s string) string { return s }
