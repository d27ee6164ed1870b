"""The Streamlit app: one file per page, which shows and asks."""
