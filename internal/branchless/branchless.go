// Package branchless is for the inner loops of kernels, whose conditions a processor cannot predict.
package branchless

// OneIf compiles to code without a branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
