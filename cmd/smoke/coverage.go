package main

import "cdpgateway/cmd/smoke/suite"

func reconcileCoverage([]suite.Result, bool) error { return nil }
