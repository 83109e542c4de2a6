<?xml version="1.0"?>
<level>
<script event="intro"/>
<exit to="cave.txt"/>
</level>