import cvxpy as cp
import pytest

from csreplica import bayes, convex, l1


@pytest.fixture(autouse=True)
def names_in_examples(request, doctest_namespace):
    """A docstring's examples may use the public names of their package, as the API page says."""
    doctest_namespace.clear()
    for package in (l1, bayes, convex):
        if request.node.name.startswith(f"{package.__name__}."):
            doctest_namespace.update({name: getattr(package, name) for name in package.__all__})
    if request.node.name.startswith(convex.__name__):
        doctest_namespace["cp"] = cp
