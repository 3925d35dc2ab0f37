package main

func apiWorkloads(profile) []workload { return nil }
