"""Read-only routes that show a job to a person, and the page that uses them."""

from kgalign_api.views import differences, example, histogram, neighbourhood, projection

ROUTERS = (
    histogram.router,
    neighbourhood.router,
    differences.router,
    projection.router,
    example.router,
)
