@echo off
rem Runs a command in the project's environment on Windows, after installing whatever is missing.
rem     resources\run.cmd main.py
setlocal
set "UV_UNMANAGED_INSTALL=%~dp0..\.tools\bin"
set "PATH=%UV_UNMANAGED_INSTALL%;%PATH%"

rem uv's own installer needs no Python and no administrator. uv then fetches Python if there is none.
where /q uv || powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"

uv run --project "%~dp0.." %*
