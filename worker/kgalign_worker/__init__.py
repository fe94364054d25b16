"""Runs jobs, under Celery or beside the API."""
