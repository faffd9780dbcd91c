apiVersion: v2
name: mobmind
description: Mobmind, an authoritative game-AI server for multiplayer games
type: application
version: 0.1.0
appVersion: "0.1.0"
