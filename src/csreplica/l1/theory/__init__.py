"""What paper 1's model does as N grows, found without drawing an instance.
The saddle point, the boundary, its geometry, finite size, and AMP's state evolution."""
